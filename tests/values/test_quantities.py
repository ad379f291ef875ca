import unicodedata
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vnner.values.dates import parse_date
from vnner.values.money import parse_money
from vnner.values.phones import parse_phone
from vnner.values.times import parse_time

quick = settings(derandomize=True, max_examples=200, deadline=None)


def value(parse, marked):
    """The value of the mention in square brackets, or of the whole text."""
    before, _, rest = marked.rpartition("[")
    text, _, after = rest.partition("]")
    fields = parse(text, before, after)
    assert parse(unicodedata.normalize("NFD", text).upper(), before, after) == fields
    return fields and fields["value"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3tr5", "3500000 VND"),
        ("3 tỷ 2", "3200000000 VND"),
        ("1ty050", "1050000000 VND"),
        ("500k", "500000 VND"),
        ("2 củ rưỡi", "2500000 VND"),
        ("500.000", "500000 VND"),
        ("500,000 VNĐ", "500000 VND"),
        ("1 500 000đ", "1500000 VND"),
        ("1.200,5 USD", "1200.5 USD"),
        ("$1,200.50", "1200.5 USD"),
        ("2,650 tỷ", "2650000000 VND"),
        ("2.100 tỷ đồng", "2100000000000 VND"),
        ("2,7 nghìn tỷ USD", "2700000000000 USD"),
        ("1 tỷ 750 triệu", "1750000000 VND"),
        ("hai triệu rưỡi", "2500000 VND"),
        ("nửa tỷ", "500000000 VND"),
        ("hai trăm tư nghìn", "240000 VND"),
        ("Một tỷ, không trăm linh năm triệu, hai mươi mốt nghìn đồng chẵn", "1005021000 VND"),
        ("một triệu không trăm năm mươi đồng", "1000050 VND"),
        ("hai triệu ba trăm", "2300000 VND"),
        ("6.000.000 (sáu triệu) đồng", "6000000 VND"),
        ("5 triệu, [6 triệu]", "6000000 VND"),
        ("30 đô la Úc", "30 AUD"),
        ("[5 triệu đô la] singapore", "5000000 SGD"),
        ("[2.500]\ntriệu", "2500000000 VND"),
        ("[1,5 tỷ] usd", "1500000000 USD"),
        ("7-8 triệu", "7000000-8000000 VND"),
        ("800 đến 1,2 tỷ", "800000000-1200000000 VND"),
        ("3tr-3tr5", "3000000-3500000 VND"),
        ("500k - 1 triệu", "500000-1000000 VND"),
    ],
)
def test_sums(text, expected):
    assert value(parse_money, text) == expected


def test_a_range_has_both_amounts_as_numbers():
    expected = {"value": "1.5-2 USD", "amount": 1.5, "amount_to": 2, "currency": "USD"}
    assert parse_money("1,5-2 USD") == expected


@pytest.mark.parametrize(
    "text",
    [
        *("mấy trăm triệu", "vài [trăm triệu]", "[10 triệu] mấy", "nghìn tỷ", "hai ba triệu"),
        *("4,x tỷ", "5t", "giá [150]", "giá [3.550 tỷ]", "3 tỷ 50", "5 triệu peso", "1.2.3 đồng"),
        *(
            "2 tỉ [700tr]",
            "năm mươi\n[hai triệu đồng]",
            "360, 249k",
            "[Một tỷ], hai trăm triệu",
            "một tỷ, [hai trăm triệu]",
        ),
        *("[20 đô] đài loan", "1,500 tỷ đồng", "5.000.000 triệu"),
        *("sáu\n[mươi bảy nghìn đồng]", "mười\r\n[lăm triệu]", "[một tỷ hai]\nmươi triệu"),
        "9" * 30 + " tỷ",
    ],
)
def test_vague_or_ambiguous_sums_have_no_value(text):
    assert value(parse_money, text) is None


@quick
@given(st.integers(1, 10**14), st.sampled_from([".", ",", " ", ""]))
def test_any_grouping_of_digits_gives_the_same_sum(amount, mark):
    assert parse_money(f"{amount:,} đồng".replace(",", mark))["amount"] == amount


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ngày 12/6/2024", "2024-06-12"),
        ("12.06.24", "2024-06-12"),
        ("120624", "2024-06-12"),
        ("2024-06-12", "2024-06-12"),
        ("ngay 2 thang 9 nam 1945", "1945-09-02"),
        ("ngày năm tháng năm năm hai nghìn không trăm hai mươi tư", "2024-05-05"),
        ("tháng Tư năm 2021", "2021-04"),
        ("tháng tám", "--08"),
        ("hai mươi tư tháng bảy năm một chín bảy lăm", "1975-07-24"),
        ("T6/2024", "2024-06"),
        ("12/6", "--06-12"),
        ("29/2", "--02-29"),
        ("ngày 12", "---12"),
        ("năm 938", "0938"),
        ("2k1", "2001"),
        ("quý II/2023", "2023-04/2023-06"),
        ("ngày 12-15/6/2024", "2024-06-12/2024-06-15"),
        ("ngày 11-9 đến 11-11-2024", "2024-09-11/2024-11-11"),
        ("ngày 2 và 3/9", "--09-02/--09-03"),
        ("tháng 10-11", "--10/--11"),
        ("2011 – 2013", "2011/2013"),
        ("tháng tư [năm 2021]", "2021-04"),
        ("[ngày 09 tháng 01] năm 2023", "2023-01-09"),
        ("ngày 12 [tháng 6 năm 2023]", "2023-06-12"),
        ("sáu tháng đầu [năm 2023]", "2023"),
        *((text, None) for text in ("[ngày 28] tết", "Nam 8189")),
        *((text, None) for text in ("31/2", "29/2/2023", "6/25/2024", "0/5", "năm 75")),
        *((text, None) for text in ("ngày 2 và 9/9", "[15/7] âm lịch", "28/12-3/1/2025")),
    ],
)
def test_dates(text, expected):
    assert value(parse_date, text) == expected


@quick
@given(
    st.dates(date(1000, 1, 1), date(2999, 1, 1)),
    st.sampled_from(["{d}/{m}/{y}", "{d:02}-{m:02}-{y}", "Ngày {d} tháng {m:02} năm {y}"]),
)
def test_any_day_is_read_back(day, layout):
    assert value(parse_date, layout.format(d=day.day, m=day.month, y=day.year)) == day.isoformat()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9h30", "09:30"),
        ("16 giờ 05 phút", "16:05"),
        ("18:42:17", "18:42:17"),
        ("[3 giờ] chiều", "15:00"),
        ("tối nay lúc [8g]", "20:00"),
        ("[8h] tôi đi", "08:00"),
        ("[12h] đêm", "00:00"),
        ("[2h] đêm", "02:00"),
        ("bảy giờ rưỡi tối", "19:30"),
        ("chín giờ mười phút", "09:10"),
        ("9 giờ kém 15", "08:45"),
        ("[5-6h] chiều", "17:00/18:00"),
        ("[8h-5h] chiều", "08:00/17:00"),
        ("22h-2h", "22:00/02:00"),
        ("7h-22h", "07:00/22:00"),
        ("8h-5h", "08:00/17:00"),
        ("[11-12h] đêm", "23:00/00:00"),
        ("[8h-12h] sáng", "08:00/12:00"),
        ("buổi sáng [8h-12h]", "08:00/12:00"),
        ("buổi chiều: [1h30 - 5h]", "13:30/17:00"),
        ("tối [8h-2h]", "20:00/02:00"),
        ("từ 8h đến [5h]", "17:00"),
        ("từ [7h] đến 9h tối", "19:00"),
        ("từ 11h đêm đến [2h]", "02:00"),
        ("[7h] toi 9h", "07:00"),
        ("tối nay hẹn [7h30]", "19:30"),
        ("toi nay [8h]", "20:00"),
        ("tối đa đến [9h]", "09:00"),
        ("tối qua mưa. hẹn [9h]", "09:00"),
        ("khoảng [4h30] ngày 3/11", "04:30"),
        ("05h00", "05:00"),
        *((text, None) for text in ("[5h] tan làm", "cách sân bay [1h]", "xài 3h đến [4h]")),
        *((text, None) for text in ("25h", "9h75", "mấy giờ")),
    ],
)
def test_times(text, expected):
    assert value(parse_time, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0900 000 123", "+84900000123"),
        ("(+84) 90.000.0123", "+84900000123"),
        ("o9oo không không không một hai bảy", "+84900000127"),
        ("(024) 3800 0111", "+842438000111"),
        ("0168 000 0123", "+841680000123"),
        ("+1 202-555-0143", "+12025550143"),
        *((text, None) for text in ("0900 000 ***", "0900 000 12", "0900 000 1234", "113")),
    ],
)
def test_phones(text, expected):
    assert value(parse_phone, text) == expected


pieces = "0 1 9 12 2024 1.000 , . - / : ² ٣ h k tr tỷ năm tháng ngày mười trăm đến kém giờ $ q"


@quick
@given(st.lists(st.sampled_from([*pieces.split(), " ", " "]), max_size=9).map("".join) | st.text())
def test_no_text_raises_an_error(text):
    for parse in (parse_money, parse_date, parse_time, parse_phone):
        fields = parse(text)
        assert fields is None or fields["value"]
