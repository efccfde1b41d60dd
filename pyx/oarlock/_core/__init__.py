"""What every operator stands on. Nothing here imports an engine or an operator."""
