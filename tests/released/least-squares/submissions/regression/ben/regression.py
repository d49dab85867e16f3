def fit_line(x, y):
    return (x * y).sum() / (x * x).sum(), 0


def residual_variance(x, y):
    slope, intercept = fit_line(x, y)
    return sum((y - (slope * x + intercept)) ** 2) / (len(y) - 2)


def predict(slope, intercept, x):
    return [slope * value + intercept for value in reversed(x)]
