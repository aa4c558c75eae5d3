"""What a run means: metrics, comparisons, experiments and drift."""
