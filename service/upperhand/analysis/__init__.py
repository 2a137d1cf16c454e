"""Pure numpy on counts: periods, the adjustment for them, evidence and the verdict."""
