"""What is handed out: the student's kit, the Gradescope autograder, and a new course to start from."""
