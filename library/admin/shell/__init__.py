"""What all pages share: their registry, replies, menu and guards."""
