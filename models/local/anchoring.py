class AnchorBias:
    pass
