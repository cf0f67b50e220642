"""Series and findings in, PNG, SVG and PDF out."""
