"""The public catalogue: what a stranger sees. It shows the same to everybody, signed in or not."""
