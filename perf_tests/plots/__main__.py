import sys

from berth_plot.command import main

sys.exit(main())
