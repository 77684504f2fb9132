"""The stateless ensemble: it asks the backends, fuses their rankings and assembles the evidence."""
