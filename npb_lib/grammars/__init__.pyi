from .pcfg import TreebankPCFG as TreebankPCFG
from .reading import read_treebank as read_treebank
from .reading import read_trees as read_trees
from .refinement.hdp import HDPPCFG as HDPPCFG
from .refinement.latent import LatentPCFG as LatentPCFG
from .scoring import bracket_f1 as bracket_f1
from .scoring import bracket_scores as bracket_scores
from .substitution.estimator import TreeSubstitutionGrammar as TreeSubstitutionGrammar
