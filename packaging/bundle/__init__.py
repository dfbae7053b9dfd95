"""Makes a bundle: the installed lab, with the parts of its conda environment that it needs at run time."""
