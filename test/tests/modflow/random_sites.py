"""Seeded MODFLOW 6 sites with a moving water table, a tracer and a solute that sorbs linearly."""

import itertools

import numpy as np
from modflow_case import Model

WIDTH, HEIGHT = 240.0, 150.0
GRIDS = ("dis", "pinched", "quadtree", "voronoi", "disu")
ROUTES = ("maw", "sfr", "lak", "uzf", "mvr", "plain", "plain")
TOP, BOTTOMS = 30.0, (18.0, 12.0, 0.0)


def _quadtree(random):
    refined = {
        (i, j)
        for i in range(8)
        for j in range(5)
        if abs(i - 3) + abs(j - 2) + random.random() < 1.8
    }
    squares = []
    for i, j in itertools.product(range(8), range(5)):
        halves = [(2 * i + a, 2 * j + b, 1) for a in (0, 1) for b in (0, 1)]
        squares += halves if (i, j) in refined else [(2 * i, 2 * j, 2)]
    corners = {(x + a, y + b) for x, y, size in squares for a in (0, size) for b in (0, size)}
    rings = []
    for x, y, size in squares:
        up = range(size)
        ring = [(x, y + k) for k in up] + [(x + k, y + size) for k in up]
        ring += [(x + size, y + size - k) for k in up] + [(x + size - k, y) for k in up]
        rings.append([(15.0 * a, 15.0 * b) for a, b in ring if (a, b) in corners])
    return rings, [(15 * (x + size / 2), 15 * (y + size / 2)) for x, y, size in squares]


def _voronoi(random):
    from scipy.spatial import Voronoi

    seeds = np.array(list(itertools.product(range(8), range(5)))) + random.uniform(
        0.2, 0.8, (40, 2)
    )
    seeds *= 30
    mirrors = [
        seeds * flip + shift
        for flip, shift in (
            ((-1, 1), 0),
            ((1, -1), 0),
            ((-1, 1), (2 * WIDTH, 0)),
            ((1, -1), (0, 2 * HEIGHT)),
        )
    ]
    diagram = Voronoi(np.vstack([seeds, *mirrors]))
    rings = []
    for seed, region in zip(seeds, diagram.point_region, strict=False):
        ring = diagram.vertices[diagram.regions[region]]
        clockwise = np.argsort(-np.arctan2(*(ring - seed).T[::-1]))
        rings.append([tuple(point) for point in np.round(ring[clockwise], 6).tolist()])
    return rings, seeds.tolist()


def make_grid(kind, random):
    """FloPy's arguments, and the centre of each column."""
    if kind in ("quadtree", "voronoi"):
        rings, centres = (_quadtree if kind == "quadtree" else _voronoi)(random)
        points = {point: k for k, point in enumerate(dict.fromkeys(itertools.chain(*rings)))}
        grid = {
            "ncpl": len(rings),
            "vertices": [(k, *point) for point, k in points.items()],
            "cell2d": [(k, *centres[k], len(r), *map(points.get, r)) for k, r in enumerate(rings)],
        }
        centres = np.array(centres)
    else:
        dx, dy = (random.uniform(0.7, 1.3, count) for count in (8, 5))
        dx, dy = dx * WIDTH / dx.sum(), dy * HEIGHT / dy.sum()
        x, y = np.meshgrid(np.cumsum(dx) - dx / 2, HEIGHT - np.cumsum(dy) + dy / 2)
        centres = np.column_stack([x.ravel(), y.ravel()])
        grid = {"nrow": 5, "ncol": 8, "delr": dx, "delc": dy}
    if kind == "disu":
        from flopy.utils.gridutil import get_disu_kwargs

        grid = get_disu_kwargs(3, 5, 8, dx, dy, TOP, list(BOTTOMS))
        xs, ys = np.append(0, np.cumsum(dx)), HEIGHT - np.append(0, np.cumsum(dy))
        grid["vertices"] = [(k, xs[k % 9], ys[k // 9]) for k in range(54)]
        corners = [9 * (k // 8) + k % 8 + np.array([0, 1, 10, 9]) for k in range(40)]
        grid["cell2d"] = [(k, *centres[k % 40], 4, *corners[k % 40]) for k in range(120)]
        line = (
            centres[np.array(grid["ja"]) % 40]
            - centres[np.repeat(np.arange(120), grid["iac"]) % 40]
        )
        grid["angldegx"] = np.degrees(np.arctan2(line[:, 1], line[:, 0])) % 360
        return {**grid, "nvert": 54}, centres

    wave = np.sin(centres[:, 0] / 70 + random.uniform(0, 6)) * np.cos(centres[:, 1] / 90)
    bottoms = np.array(BOTTOMS)[:, None] + np.outer([1.5, 2, 1], wave)
    domain = np.ones(bottoms.shape, dtype=int)
    if kind == "pinched":
        gone = (centres[:, 0] > 130) & (centres[:, 1] > 50) & (centres[:, 0] < 200)
        bottoms[1, gone], domain[1, gone] = bottoms[0, gone], -1
    shape = (3, 5, 8) if "nrow" in grid else bottoms.shape
    return {
        **grid,
        "nlay": 3,
        "top": TOP,
        "botm": bottoms.reshape(shape),
        "idomain": domain.reshape(shape),
    }, centres


class Site:
    """Water flows from west to east. A wet and a dry period follow a steady one."""

    def __init__(self, seed, folder, steps=60):
        self.random = random = np.random.default_rng(seed)
        self.grid, self.route = GRIDS[seed % len(GRIDS)], ROUTES[seed % len(ROUTES)]
        self.is_newton = random.random() < 0.6
        self.model = Model(
            folder, [(300, steps)] * 3, newtonoptions="newton" if self.is_newton else None
        )
        grid, self.centres = make_grid(self.grid, random)
        self.porosity = random.uniform(0.2, 0.35)
        conductivity = np.repeat([5, 1, 8], len(self.centres)) * random.lognormal(
            0, 0.3, 3 * len(self.centres)
        )
        self.model.aquifer(
            grid,
            26,
            k=conductivity,
            k33=conductivity / 3,
            icelltype=1,
            save_specific_discharge=True,
        )
        self.model.storage(self.porosity * random.choice([1, 0.8, 0.6]), 1e-5, steady=True)
        self.seasons = random.permutation([0.4, 1.6]).tolist()
        self.sources, self.routers = [], []
        self.features = [self.grid, self.route, "newton" if self.is_newton else "picard"]
        self._sides()
        self._surface()
        self._wells()
        getattr(self, f"_{self.route}")()
        self._transport()

    def cell(self, layer, x, y):
        place = int(np.argmin(np.hypot(*(self.centres - (x, y)).T)))
        return self.cell_of(layer, place)

    def cell_of(self, layer, place):
        if self.grid == "disu":
            return (layer * len(self.centres) + place,)
        return (layer, *divmod(place, 8)) if self.grid in ("dis", "pinched") else (layer, place)

    def choose(self, *features):
        feature = features[self.random.integers(len(features))]
        self.features += [feature] * bool(feature)
        return feature

    def by_season(self, rows):
        return {period: rows(wetness) for period, wetness in enumerate([1, *self.seasons])}

    def _boundary(self, kind, name, rows, mixed=False):
        self.model.boundary(kind, name, rows, auxiliary="c")
        self.sources.append((name, "AUXMIXED" if mixed else "AUX", "c"))

    def _sides(self):
        west = [place for place, (x, _) in enumerate(self.centres) if x < 26]
        east = [place for place, (x, _) in enumerate(self.centres) if x > WIDTH - 26]
        self._boundary(
            "ghb",
            "west",
            self.by_season(
                lambda wet: [
                    (self.cell_of(k, p), 25.5 + 0.5 * wet, 60, 0.3 * (k == 2))
                    for k in (0, 2)
                    for p in west
                ]
            ),
        )
        kind = self.choose("chd", "riv", "drn")
        rows = {"chd": (), "riv": (100, 22), "drn": (100,)}[kind]
        self._boundary(
            kind,
            "east",
            self.by_season(
                lambda wet: [
                    (self.cell_of(0, p), 24 + 0.3 * wet * (kind != "chd"), *rows, 0) for p in east
                ]
            ),
        )

    def _surface(self):
        farm = np.hypot(*(self.centres - (80, 75)).T) < 50
        water = farm * (
            self.random.uniform(0.5, 1, len(farm)) if self.choose("", "gradual") else 1.0
        )
        places = range(len(farm))
        if self.grid != "disu" and self.choose("", "arrays"):
            shape = (5, 8) if self.grid in ("dis", "pinched") else -1
            self.model.add(
                "rcha",
                pname="rain",
                auxiliary="c",
                recharge=self.by_season(lambda wet: 2e-3 * wet),
                aux=self.by_season(lambda _: [water.reshape(shape)]),
            )
            self.sources.append(("rain", "AUX", "c"))
        else:
            self._boundary(
                "rch",
                "rain",
                self.by_season(
                    lambda wet: [(self.cell_of(0, p), 2e-3 * wet, water[p]) for p in places]
                ),
            )
        if self.choose("", "evt"):
            self._boundary(
                "evt", "trees", [(self.cell_of(0, p), 28, 1e-3, 8, 0) for p in places], mixed=True
            )

    def _wells(self):
        rate = self.random.uniform(5, 20)
        rows = self.by_season(
            lambda wet: [
                (self.cell(2, 60, 40), rate, min(wet, 1)),
                (self.cell(2, 170, 110), -2 * rate / wet**0.5, 0),
            ]
        )
        self._boundary("wel", "wells", rows)
        if self.grid == "dis" and self.choose("", "hfb"):
            self.model.add("hfb", stress_period_data=[((0, r, 3), (0, r, 4), 0.01) for r in (1, 2)])

    def _advanced(self, kind, count, settings, **options):
        self.model.add(kind, pname=kind, budget_filerecord=f"{kind}.bud", **options)
        self.routers.append((kind, count, settings))

    def _plain(self):
        if self.choose("", "csub"):
            beds = [(0, self.cell(1, 100, 30), "nodelay", 26, 2, 1, 1e-2, 1e-3, 0.4, 1, 26)]
            self.model.add(
                "csub",
                head_based=True,
                initial_preconsolidation_head=True,
                ninterbeds=1,
                cg_ske_cr=0,
                cg_theta=0.3,
                packagedata=beds,
            )
            self.model.flow.sto.ss = 0

    def _maw(self, mover=False):
        screens = [
            (w, k, self.cell(2 * k, x, 75), 30, 0, 0, 0)
            for w, x in enumerate((85, 115))
            for k in (0, 1)
        ]
        wells = [(w, 0.1, 0, 26, "THIEM", 2) for w in (0, 1)]
        rates = self.by_season(lambda wet: [(0, "rate", 0), (1, "rate", 20 * (wet - 1.2))])
        self._advanced(
            "maw",
            2,
            [(1, "rate", 0.7)],
            nmawwells=2,
            packagedata=wells,
            connectiondata=screens,
            perioddata=rates,
            mover=mover,
        )

    def _sfr(self, mover=False):
        reaches = [
            (
                r,
                self.cell(0, 45 + 30 * r, 70),
                30,
                2,
                1e-3,
                top,
                0.5,
                0.1,
                0.03,
                1 + (0 < r < 4),
                1,
                0,
            )
            for r, top in enumerate((24, 24.5, 26.5, 26.4, 26.3))
        ]
        links = [(r, *[r - 1] * (r > 0), *[-(r + 1)] * (r < 4)) for r in range(5)]
        flows = self.by_season(
            lambda wet: [(0, "inflow", 60 * wet), (2, "runoff", 5), (3, "evaporation", 0.02)]
        )
        self._advanced(
            "sfr",
            5,
            [(0, "inflow", 0.8), (2, "runoff", 0.2)],
            nreaches=5,
            packagedata=reaches,
            connectiondata=links,
            perioddata=flows,
            time_conversion=86400,
            mover=mover,
        )

    def _lak(self):
        beds = [
            (0, k, self.cell(0, x, 75), "horizontal", 0.2, 23, 30, 10, 30)
            for k, x in enumerate((75, 135))
        ]
        table = [(22, 0, 300), (23, 300, 300), (26, 1200, 300), (40, 5400, 300)]
        flows = self.by_season(
            lambda wet: [(0, "rainfall", 2e-3 * wet), (0, "evaporation", 2e-3), (0, "inflow", 3)]
        )
        self._advanced(
            "lak",
            1,
            [(0, "ext-inflow", 1), (0, "rainfall", 0.1)],
            nlakes=1,
            noutlets=0,
            ntables=1,
            tables=[(0, "lake.tab")],
            packagedata=[(0, 25.5, 2)],
            connectiondata=beds,
            perioddata=flows,
        )
        self.model.mf6.ModflowUtllaktab(
            self.model.flow.lak, nrow=4, ncol=3, table=table, filename="lake.tab"
        )

    def _uzf(self, mover=False):
        cells = [
            (k, self.cell(0, x, y), 1, -1, 0.1, 0.02, 0.05, 0.25, 0.15, 4)
            for k, (x, y) in enumerate(((50, 120), (110, 120), (140, 30)))
        ]
        rain = self.by_season(
            lambda wet: [
                (k, (0.03 if mover and k == 0 else 6e-3) * wet, 1e-3, 2, 0.06, 0, 0, 0)
                for k in range(3)
            ]
        )
        self._advanced(
            "uzf",
            3,
            [(k, "infiltration", 0.6) for k in range(3)],
            nuzfcells=3,
            ntrailwaves=10,
            nwavesets=400,
            packagedata=cells,
            perioddata=rain,
            simulate_et=True,
            unsat_etwc=True,
            mover=mover,
        )

    def _mvr(self):
        """A drain and a pump feed a stream, which waters a field."""
        self._sfr(mover=True)
        self._maw(mover=True)
        self._uzf(mover=True)
        self.model.boundary(
            "drn", "tiles", [(self.cell(0, x, 60), 24.5, 8) for x in (65, 95)], mover=True
        )
        movers = [
            ("tiles", 0, "sfr", 1, "factor", 1),
            ("tiles", 1, "sfr", 2, "factor", 0.5),
            ("maw", 1, "sfr", 0, "factor", 1),
            ("sfr", 4, "uzf", 2, "upto", 4),
        ]
        names = [(name,) for name in ("tiles", "sfr", "maw", "uzf")]
        self.model.add(
            "mvr",
            maxmvr=4,
            maxpackages=4,
            packages=names,
            perioddata=movers,
            budget_filerecord="mvr.bud",
        )

    def _transport(self):
        random, model = self.random, self.model
        alh = random.uniform(3, 15)
        dispersion = {
            "alh": alh,
            "ath1": alh / 10,
            "diffc": 1e-4,
            "xt3d_off": bool(self.choose("", "xt3d_off")),
        }
        dispersion |= {
            "": {},
            "ath2": {"ath2": alh / 100},
            "atv": {"alv": alh / 2, "atv": alh / 50},
        }[self.choose("", "ath2", "atv")]
        porosity = self.porosity * (
            random.uniform(1, 1.3, 3 * len(self.centres)) if self.choose("", "porosities") else 1
        )
        sorbing = {
            "sorption": "linear",
            "bulk_density": 1600,
            "distcoef": random.uniform(0.5, 2) * self.porosity / 1600,
        }
        addition = self.choose("", "cnc", "src")
        for name, options in (("tracer", {}), ("sorbing", sorbing)):
            own = model.transport(name, self.sources, porosity=porosity, **options)
            model.add("dsp", own, **dispersion)
            model.add("fmi", own, flow_imbalance_correction=True)
            if addition:
                model.add(
                    addition,
                    own,
                    stress_period_data={
                        1: [(self.cell(1, 50, 100), 1 if addition == "cnc" else 2)]
                    },
                )
            # From the second period on, for UZF has no volume in its first step
            for kind, count, settings in self.routers:
                router, word = {
                    "maw": ("mwt", "mwt"),
                    "sfr": ("sft", "reach"),
                    "lak": ("lkt", "lake"),
                    "uzf": ("uzt", "uzt"),
                }[kind]
                model.add(
                    router,
                    own,
                    flow_package_name=kind,
                    packagedata=[(k, 0) for k in range(count)],
                    **{f"{word}perioddata": {1: settings}},
                )
            if self.route == "mvr":
                model.add("mvt", own)
