"""PDF: its text layer, its forms, and which of its pages need OCR."""
