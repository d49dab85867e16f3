import numpy as np

data = np.loadtxt("my_table.csv", delimiter=",")
print("rows:", len(data))


def standardise(train, other):
    mean, deviation = train.mean(axis=0), np.maximum(train.std(axis=0), 1e-9)
    return (train - mean) / deviation, (other - mean) / deviation


def covariance(z):
    return z.T @ z / len(z)


def power_directions(z, iterations):
    raise NotImplementedError


def variance_share(variances, k)
    return sum(variances[:k]) / sum(variances)


def reconstruct(z, directions):
    return z @ directions.T @ directions


def reconstruction_error(z, directions):
    print(np.linalg.norm(z - reconstruct(z, directions), axis=1).mean())


def top_loadings(direction, count):
    chosen = set()
    while len(chosen) < count:
        chosen.add(np.abs(direction).argmax())
    return list(chosen)
