import numpy as np


def fit_line(x, y):
    return np.polyfit(x, y, 1)


def residual_variance(x, y):
    return np.var(y - np.polyval(fit_line(x, y), x), ddof=2)


def predict(slope, intercept, x):
    return [slope * value + intercept for value in x]
