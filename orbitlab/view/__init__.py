"""Pictures: the player, the text view, the sandbox, still plots and export."""
