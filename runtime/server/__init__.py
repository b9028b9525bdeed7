"""`evenfall serve`: JSON-RPC and HTTP."""
