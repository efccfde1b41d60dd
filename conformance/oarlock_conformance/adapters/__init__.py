"""Real frameworks as backends. An adapter only translates: it checks and computes nothing."""
