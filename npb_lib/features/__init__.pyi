from .buffet import draw_buffet as draw_buffet
from .buffet import draw_popularities as draw_popularities
from .buffet import harmonic_number as harmonic_number
from .buffet import left_ordered as left_ordered
from .buffet import log_buffet_probability as log_buffet_probability
from .estimator import LinearGaussianIBP as LinearGaussianIBP
from .synthetic import IMAGE_PARTS as IMAGE_PARTS
from .synthetic import draw_images as draw_images
