"""Arrays, compiled vector code, sampling, threads and memory."""
