"""The queries on a season's teams, uploads and finals."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from croupier_tournament.store import database
from croupier_tournament.store.queries import Store
from croupier_tournament.store.season_rows import Final, Notice, Team, Upload


class SeasonStore(Store):
    """An open database of a season. Get one from `reading` or `sharing`."""

    @classmethod
    @contextmanager
    def sharing(cls, path: Path) -> Iterator[Self]:
        """Open an existing season for short writes, even while its matches are being played."""
        with database.sharing(path) as connection:
            yield cls(path, connection)

    def change_mark(self) -> int:
        """Return a number that changes whenever another connection commits."""
        return self._one("PRAGMA data_version")

    def teams(self) -> dict[str, Team]:
        """Return every team that the season has ever had, by name and in that order."""
        rows = self._db.execute("SELECT * FROM teams ORDER BY name")
        return {
            name: Team(id, name, bool(in_roster), bool(remote), bool(withdrawn), extension, hash)
            for id, name, in_roster, remote, withdrawn, extension, hash in rows
        }

    def team_with_token(self, hash: str) -> Team | None:
        """Return the listed team whose token has this hash, if there is one."""
        teams = self.teams().values()
        return next((team for team in teams if team.is_listed and team.token_hash == hash), None)

    def add_team(self, name: str) -> Team:
        """Add a team that is not yet listed anywhere, and return it."""
        id = self._one("INSERT INTO teams (name) VALUES (?) RETURNING id", name)
        return Team(id, name, False, False, False, None, None)

    def update_team(self, team: Team) -> None:
        """Store a team's fields. If it no longer plays, its matches stop counting at once."""
        self._db.execute(
            "UPDATE teams SET name = ?, in_roster = ?, is_remote = ?, is_withdrawn = ?,"
            " extension = ?, token_hash = ? WHERE id = ?",
            (*team[1:], team.id),
        )
        if not team.is_playing:
            self._db.execute("UPDATE bots SET entered = 0 WHERE name = ?", [team.name])

    def uploads(self, team: int) -> list[Upload]:
        """Return a team's uploads, oldest first."""
        return self._uploads("team = ?", team)

    def upload(self, id: int) -> Upload | None:
        """Return the upload with this id, if there is one."""
        return next(iter(self._uploads("id = ?", id)), None) if 0 < id < 2**62 else None

    def waiting_uploads(self) -> list[Upload]:
        """Return the uploads that have no verdict, oldest first."""
        return self._uploads("version IS NULL AND reason IS NULL")

    def latest_versions(self) -> dict[int, Upload]:
        """Return each team's last accepted upload, by the team's id."""
        latest = "(team, version) IN (SELECT team, max(version) FROM uploads GROUP BY team)"
        return {upload.team: upload for upload in self._uploads(latest)}

    def version_count(self) -> int:
        """Count the uploads of all teams that are accepted or may yet be."""
        return self._one("SELECT count(*) FROM uploads WHERE reason IS NULL")

    def content(self, upload: int) -> bytes:
        """Return the file of an upload that is waiting or accepted."""
        query = "SELECT content FROM upload_files WHERE upload = ?"
        [[content]] = self._db.execute(query, [upload]).fetchall()
        return bytes(content)

    def add_upload(self, upload: Upload, content: bytes) -> Upload:
        """Put an upload in the queue for its check, and return it with its id."""
        id = self._one(
            "INSERT INTO uploads (team, at, is_imported, counts_as_on_time, file_name, size,"
            " digest) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *upload[1:8],
        )
        self._db.execute("INSERT INTO upload_files VALUES (?, ?)", (id, content))
        return upload._replace(id=id)

    def accept(self, upload: Upload, rulesets: Mapping[str, bool], report: str) -> None:
        """Store a check's results, and make the upload its team's next version if it is new."""
        self._db.execute(
            "UPDATE uploads SET rulesets = ?, report = ?, version = coalesce(version, 1 + (SELECT"
            " coalesce(max(version), 0) FROM uploads WHERE team = ?)) WHERE id = ?",
            (json.dumps(rulesets), report, upload.team, upload.id),
        )

    def reject(self, upload: Upload, reason: str, report: str) -> None:
        """Store why an upload failed its check, and drop its content."""
        query = "UPDATE uploads SET reason = ?, report = ? WHERE id = ?"
        self._db.execute(query, (reason, report, upload.id))
        self._db.execute("DELETE FROM upload_files WHERE upload = ?", [upload.id])

    def notices(self) -> list[Notice]:
        """Return the public notes, oldest first."""
        rows = self._db.execute(
            "SELECT at, name, event, why FROM notices JOIN teams ON teams.id = team ORDER BY at"
        )
        return list(map(Notice._make, rows))

    def add_notice(self, at: float, team: Team, event: str, why: str) -> None:
        """Add a public note about a team."""
        self._db.execute("INSERT INTO notices VALUES (?, ?, ?, ?)", (at, team.id, event, why))

    def finals(self) -> list[Final]:
        """Return every final that was begun, oldest first."""
        return list(map(Final._make, self._db.execute("SELECT * FROM finals ORDER BY at")))

    def record_final(self, final: Final) -> None:
        """Record that a final has begun, or that one has finished. Its first date is kept."""
        self._db.execute(
            "INSERT INTO finals VALUES (?, ?, ?) ON CONFLICT (secret_hash) DO UPDATE SET"
            " manifest_hash = coalesce(excluded.manifest_hash, manifest_hash)",
            final,
        )

    def _uploads(self, condition: str, *values: object) -> list[Upload]:
        rows = self._db.execute(f"SELECT * FROM uploads WHERE {condition} ORDER BY id", values)
        return [
            each._replace(rulesets=json.loads(str(each.rulesets)))
            for each in map(Upload._make, rows)
        ]
