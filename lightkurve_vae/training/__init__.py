"""Making networks and maps. Needs the ``train`` extra."""
