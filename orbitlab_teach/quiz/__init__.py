"""`orbitlab quiz`: questions on each student's own code. Only `making.py` runs outside the grader's child."""
