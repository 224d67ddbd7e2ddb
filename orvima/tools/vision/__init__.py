"""The `vision` toolset. Only `declarations` loads in the hub; the rest runs in its worker."""
