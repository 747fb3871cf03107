"""Pictures: the scene, the player that shows it, the text view and predictions."""
