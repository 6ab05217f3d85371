"""Arrays, frames and files in; checked values and times out."""
