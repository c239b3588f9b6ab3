from .base import DocumentMixture as DocumentMixture
from .estimator import MultinomialMixture as MultinomialMixture
