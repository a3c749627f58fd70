"""HTTP that the API and the admin share."""
