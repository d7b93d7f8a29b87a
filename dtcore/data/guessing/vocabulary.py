"""What a column's name says of it, in the languages that tables mostly come in."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+")
_UNSPACED = "\u2e80"  # from here on, scripts join their words


@lru_cache(maxsize=4_096)
def words(name: str) -> tuple[str, ...]:
    """In lower case and without accents: `Sale_Price` and `salePrice` give the same."""
    letters = (c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
    plain = unicodedata.normalize("NFC", "".join(letters)).translate(str.maketrans("ıłß", "ils"))
    return tuple(word.casefold() for word in _WORD.findall(plain))


class Vocabulary:
    def __init__(self, text: str) -> None:
        self._words = {"".join(words(word)) for word in text.split()}
        self._unspaced = [word for word in self._words if word >= _UNSPACED]

    def __contains__(self, word: str) -> bool:
        return word in self._words or (
            word >= _UNSPACED and any(known in word for known in self._unspaced)
        )

    def is_all_of(self, name: str) -> bool:
        return "".join(words(name)) in self._words

    def is_in(self, name: str) -> bool:
        return self.is_all_of(name) or any(word in self for word in words(name))


IDENTIFIER = Vocabulary(
    """id ids idcode idno idnr idnum uid uuid guid pid hid sid identifier identifiant identificador
    nr nbr kennung matricula matricule matrikelnummer kundennummer kundennr kontonummer nim nik nis
    nisn npm ssn iban cpf dni mrn usubjid seqn 编号 学号 账号 番号 번호"""
)
NUMBERING = Vocabulary(
    "no num number nummer numero nomor code codigo kode key ref name nome nombre nom nama номер код"
)
CALENDAR = Vocabulary(
    """date datetime timestamp year yr month mo quarter qtr week day weekday wday datum jahr monat
    woche tag fecha ano anio anno mes dia semana annee mois jour giorno mese jaar maand tanggal
    tahun bulan hari tarih yil rok дата год месяц день 日期 年份 月份 日付 날짜 연도"""
)
OCCASION = Vocabulary(
    """time t period wave episode visit occasion session round trial season semester hour hours
    days weeks months years minute minutes age zeit welle tiempo periodo temps periode
    waktu время 时间"""
)
PERSON = Vocabulary(
    """person persons individual subject subj participant patient pat respondent resp customer cust
    client user member employee emp worker student pupil child kid mother player driver teacher
    prof professor doctor judge rater speaker donor borrower guest visitor buyer seller animal
    email username
    kunde kunden proband teilnehmer mitarbeiter schuler persona paciente cliente usuario alumno
    estudiante empleado sujeto personne eleve sujet utilisateur paziente pessoa aluno klant pasien
    pelanggan siswa mahasiswa responden karyawan hasta musteri ogrenci pacjent klient пациент
    клиент студент 患者 客户 用户 学生 顧客 고객 환자"""
)
BODY = Vocabulary(
    """firm company employer business bank school sch college university classroom hospital clinic
    household hh family fam account acct farm store shop plant herd litter firma unternehmen schule
    haushalt betrieb empresa escuela colegio hogar entreprise ecole menage azienda scuola escola
    bedrijf sekolah perusahaan okul школа компания 学校 公司 企业 会社 학교"""
)


def is_about_time(name: str) -> bool:
    return CALENDAR.is_in(name) or OCCASION.is_in(name)


def is_member(name: str) -> bool:
    """Whether it is a word for a person, a firm, a school or the like."""
    return PERSON.is_all_of(name) or BODY.is_all_of(name)


def identified(name: str) -> str | None:
    """What the column says it identifies: "patient" of `patient_id` or `PatientNo`, "" of `id`."""
    parts = [word for word in words(name) if word not in ("de", "do", "del", "of")]
    whole = "".join(parts)
    if IDENTIFIER.is_all_of(whole):
        return ""
    for cut in range(1, len(whole)):
        for thing, mark in ((whole[:cut], whole[cut:]), (whole[cut:], whole[:cut])):
            is_mark = IDENTIFIER.is_all_of(mark) or NUMBERING.is_all_of(mark)
            is_count = mark in ("no", "num", "number", "nr") and whole.startswith(mark)
            if is_mark and not is_count and is_member(thing):
                return thing
    if parts and (parts[-1] in IDENTIFIER or parts[0] == "id"):
        return " ".join(word for word in parts if word not in IDENTIFIER)
    return None
