"""What the ads caused: in all, by arm, by segment and by day."""
