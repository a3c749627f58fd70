"""Using trained models: their files, suggestions and figures."""
