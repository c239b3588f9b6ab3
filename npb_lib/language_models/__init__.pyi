from .arpa import read_arpa as read_arpa
from .backoff import BackoffModel as BackoffModel
from .base import NgramModel as NgramModel
from .base import Step as Step
from .kneser_ney import KneserNeyLM as KneserNeyLM
from .pitman_yor import DirichletLM as DirichletLM
from .pitman_yor import PitmanYorLM as PitmanYorLM
