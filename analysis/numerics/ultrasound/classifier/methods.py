"""The classification methods, by name, and the default."""

METHODS = {
    "patches": "PCA of aligned patches with echo features, and the SVM tree",
    "echoes": "Boosted trees on the pattern of echoes",
    "paper": "PCA of whole S-scans and the SVM tree (Gang et al. 2017)",
}
DEFAULT_METHOD = "patches"
