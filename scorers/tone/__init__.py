"""Whether the answer is toxic, curt, blaming, sarcastic or condescending."""
