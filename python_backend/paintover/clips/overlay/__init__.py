"""What lies over the scene in footage: black bars and a HUD."""
