"""Taking files from a folder as instruments write them."""
