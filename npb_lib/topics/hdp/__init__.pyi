from .estimator import HDP as HDP
