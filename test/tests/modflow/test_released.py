"""Files that the first release's converter wrote: a well fills a closed cell, through another."""

import shutil
from pathlib import Path

from modflow_case import BROMIDE, PoetCase
from numpy.testing import assert_allclose


class Released(PoetCase):
    def test_input_mesh_and_flow_still_run(self):
        shutil.copytree(Path(__file__).parent / "version_1", self.folder, dirs_exist_ok=True)
        run = self.simulate("Sources/in/solution=2")
        # 120 m3 have entered two cells with 300 m3 of pores each, which were a fifth full
        assert_allclose(run.field("saturation").mean(), 0.4)
        assert_allclose(run.series["stored_Br"][-1], 120e3 * BROMIDE, 1e-4)
