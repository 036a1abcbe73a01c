"""What git says about a checkout's files, its branches and its history."""
