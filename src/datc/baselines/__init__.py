"""The unsupervised deep clusterers that datc is compared with."""

from datc.baselines.auto_cb import AutoCB
from datc.baselines.dec import DEC
from datc.baselines.dtc import DTC
from datc.baselines.dtcr import DTCR
from datc.baselines.idec import IDEC
from datc.baselines.mdtc import MDTC
from datc.baselines.schedule import Schedule
from datc.baselines.sdcn import SDCN

__all__ = ["DEC", "DTC", "DTCR", "IDEC", "MDTC", "SDCN", "AutoCB", "Schedule"]
