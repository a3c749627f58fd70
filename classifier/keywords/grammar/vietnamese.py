"""Vietnamese noun phrases: a noun, or a verb that serves as one, and then the words that qualify it."""

from functools import cache, lru_cache
from itertools import pairwise

from classifier.keywords.grammar.parts import BREAK, NOUN, Part, Trait, part, words_in
from classifier.keywords.pyvi_model import word_classes
from classifier.keywords.vietnamese import segment
from classifier.keywords.words import may_be_keyword
from classifier.languages import analyser_for

# Never part of a keyword.
_FURNITURE = words_in("""
hình bảng biểu_đồ hình_vẽ chương mục mục_lục phụ_lục tóm_tắt từ_khóa mở_đầu kết_luận tham_khảo cam_đoan cảm_ơn cám_ơn
luận_văn luận_án khóa_luận bài_báo bài_viết tác_giả đề_tài trang tr tập doi issn isbn orcid email abstract ts ths pgs gs
thạc_sĩ tiến_sĩ tp nxb ví_dụ trình_bày bao_gồm gồm cho_thấy cho_biết cho_phép thể_hiện tiến_hành đưa_ra nêu đề_xuất
nhằm góp_phần dựa liên_quan thông_qua khác_nhau chủ_yếu quan_trọng cụ_thể tương_ứng phù_hợp cần_thiết một_số
the of and for with from are was were that this
""")
# pyvi leaves some of these as two words.
_SPLIT_FURNITURE = {tuple(word.split()) for word in _FURNITURE} | {("giáo viên", "hướng dẫn")}
_VAGUE = words_in("""
nghiên_cứu kết_quả phương_pháp vấn_đề nội_dung mục_tiêu mục_đích đối_tượng phạm_vi cơ_sở quá_trình trường_hợp yếu_tố
sử_dụng thực_hiện xác_định đánh_giá phân_tích khảo_sát so_sánh áp_dụng thực_trạng giải_pháp tình_hình vai_trò đặc_điểm
ảnh_hưởng tác_động mức_độ tỷ_lệ tỉ_lệ số_lượng số_liệu giá_trị điều_kiện khả_năng thời_gian hoạt_động hệ_thống mô_hình
tài_liệu tạp_chí danh_mục tổng_quan giới_thiệu khái_niệm ý_nghĩa nâng_cao hiệu_quả loại phần số nhóm cách điều mức
""")
# A verb of one syllable is nearly always the sentence's own, but these also make terms: học máy, dạy học.
_IN_TERMS = words_in("học dạy sâu")


def parts_of(text: str) -> list[Part]:
    words = segment(text)
    parts = list(map(_part, words))
    for place, pair in enumerate(pairwise(words)):
        if pair in _SPLIT_FURNITURE:
            parts[place] = parts[place + 1] = BREAK
    return parts


@lru_cache(maxsize=200_000)
def _part(word: str) -> Part:
    if not may_be_keyword(word, "vi") or word in _FURNITURE:
        return BREAK
    match _classes().get(word, "Np"):
        case "N":
            traits = NOUN
        case "Np" | "Ny" | "B":
            traits = NOUN | Trait.NAME
        case "V" if " " in word or word in _IN_TERMS:
            traits = NOUN | Trait.ACTION
        case "A":
            traits = Trait.ENDS | Trait.ADJECTIVE | (Trait.STARTS | Trait.LEADS if " " in word else Trait.VAGUE)
        case _:
            return BREAK
    return part(word, word, traits | (Trait.VAGUE if word in _VAGUE else 0))


@cache
def _classes() -> dict[str, str]:
    respell = analyser_for("vi").respell
    return {respell(word): word_class for word, word_class in word_classes().items()}
