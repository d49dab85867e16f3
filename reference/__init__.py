"""The lessons' mathematics in NumPy. One module for each assignment, and no knowledge of grading.

A function that builds on another calls it by its module-global name, so that replacing one function
shows what a mistake in it does to the rest. No function changes its arguments.
"""
