import numpy as np

from grader.course import Assignment, Exercise, Mistake, Close, UpToSign, parts
from reference import pca

def centered(rng):
    x = rng.normal(size=(rng.integers(8, 30), rng.integers(2, 6)))
    return x - x.mean(axis=0)

assignment = Assignment("pca", "pca", [
  Exercise(pca.covariance, 50, "", lambda rng: (centered(rng),), examples=[(np.array([[-1.], [1.]]),)],
     mistakes=[Mistake("divides-by-n-minus-1", lambda z: pca.covariance(z) * len(z) / (len(z) - 1), "Divide by n.")]),
  Exercise(pca.power_directions, 50, "", lambda rng: (centered(rng), 20), compare=parts(directions=UpToSign(), variances=Close()), builds_on=["covariance"]),
])
