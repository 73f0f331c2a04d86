"""Apart from the package's front door, which stands above every floor that records a version."""

__version__ = "0.2.0.dev0"
