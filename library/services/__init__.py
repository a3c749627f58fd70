"""What the library does. The API, the admin and the commands are thin faces over these modules."""
