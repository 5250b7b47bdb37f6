"""A ship's process that stores the records FIRST to END and then sends until it is killed, without long waits."""

import sys
import threading
from pathlib import Path

from forepeak import iso_time
from forepeak.store.database import connect
from forepeak.store.log import Log
from forepeak.uplink import courier, schedule, sender
from forepeak.uplink.settings import ShoreSettings

state_dir, url, token_file, first, end = sys.argv[1:]
schedule.START_DELAY_S, schedule.FIRST_RETRY_S, schedule.LONGEST_RETRY_S = 0, 0.005, 0.1
courier.FIRST_BATCH_BYTES, courier.MOST_BATCH_BYTES = 8000, 32_000
records = [
    {"event": "raised", "time": iso_time(1.7e9 + number), "kind": "collision", "number": number}
    | {"priority": "warning" if number % 10 else "alarm"}
    for number in range(int(first), int(end))
]
Log(connect(Path(state_dir))).append(records)
print("stored", flush=True)
sender.Uplink(ShoreSettings(url, token_file, every_s=1), Path(state_dir)).start()
threading.Event().wait()
