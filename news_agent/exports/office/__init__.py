"""What the Word and PowerPoint formats are built from."""
