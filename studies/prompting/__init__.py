"""The experiments of Zhang, Haddow and Birch (2023) on prompting for machine translation."""
