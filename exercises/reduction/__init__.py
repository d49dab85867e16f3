from grader.course import Assignment, Exercise
from reference import reduction

assignment = Assignment("reduction", "reduction", [Exercise(reduction.sample_covariance, 100, "", lambda rng: (rng.normal(size=(5, 3)),))])
