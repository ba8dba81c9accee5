from featsift import PGGFE

MEMBERS = {"PGGFE": PGGFE()}
