"""Measurements. Speeds are ratios to a yardstick that runs in the same minute."""
