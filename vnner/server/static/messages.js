// Every word that the pages show, in English and in Vietnamese. {0} stands for the first value.

const MESSAGES = {
  otherLanguage: ["Tiếng Việt", "English"],

  // The record
  newRecord: ["Select words, then press a type's digit", "Chọn từ, rồi bấm số của nhãn"],
  suggestedRecord: ["Suggested: correct what is wrong", "Gợi ý: hãy sửa chỗ chưa đúng"],
  testRecord: ["Test record: no suggestions", "Mẫu kiểm tra: không có gợi ý"],
  suspectRecord: ["Your labels: the model disagrees", "Nhãn của bạn: mô hình đoán khác"],
  savedRecord: ["Saved earlier", "Đã lưu trước đó"],
  skippedRecord: ["Skipped earlier", "Đã bỏ qua trước đó"],
  suggestion: ["The model suggests", "Mô hình gợi ý"],
  adopt: ["Use the suggestion", "Dùng gợi ý"],
  accept: ["Accept", "Xác nhận"],
  skip: ["Skip", "Bỏ qua"],
  undo: ["Undo", "Hoàn tác"],
  previous: ["Previous", "Trước"],
  next: ["Next", "Sau"],
  finished: ["All done", "Đã xong"],
  finishedNote: [
    "Every answer is saved. Press Ctrl-C in the terminal, and then run:",
    "Mọi câu trả lời đã được lưu. Bấm Ctrl-C trong cửa sổ dòng lệnh, rồi chạy:",
  ],

  // Types and keys
  typeName: ["Find or add a type", "Tìm hoặc thêm nhãn"],
  noTypes: ["Start by adding a type, such as BRAND.", "Hãy thêm nhãn đầu tiên, ví dụ BRAND."],
  selectFirst: ["Select some words first.", "Hãy chọn từ trước."],
  badType: [
    "Give a short name such as BRAND, with no comma and no B- or I- in front.",
    "Hãy đặt tên ngắn như BRAND, không có dấu phẩy, không bắt đầu bằng B- hay I-.",
  ],
  typeAdded: [
    "{0} is added. If earlier records have it, go back and label it there too.",
    "Đã thêm {0}. Nếu các mẫu trước cũng có nhãn này, hãy quay lại gán thêm.",
  ],
  keyMove: ["move", "di chuyển"],
  keySelect: ["or drag to select", "hoặc kéo chuột để chọn"],
  keyLabel: ["label", "gán nhãn"],
  keyRemove: ["or click to remove", "hoặc nhấp để xóa"],
  nesting: ["allow nesting", "cho phép lồng nhau"],

  // Progress
  position: ["{0} of {1} records", "{0} / {1} mẫu"],
  noModel: ["No model yet", "Chưa có mô hình"],
  training: ["Learning…", "Đang học…"],
  modelSaved: ["Model saved", "Đã lưu mô hình"],
  score: ["F1 on the test records", "F1 trên các mẫu kiểm tra"],
  noScore: ["It appears after about ten answers.", "Sẽ hiện sau khoảng mười câu trả lời."],
  firstTraining: ["The first model is training.", "Đang huấn luyện mô hình đầu tiên."],
  noTestEntity: ["It needs a test record with an entity.", "Cần một mẫu kiểm tra có thực thể."],
  scoredOn: ["Last scored on {0} of {1} test records.", "Lần chấm gần nhất: {0}/{1} mẫu kiểm tra."],
  noInterval: ["A 95% interval needs at least 10.", "Cần ít nhất 10 mẫu để có khoảng tin cậy 95%."],
  interval: ["95% interval: {0}–{1}.", "Khoảng tin cậy 95%: {0}–{1}."],
  curve: [
    "Records learned from. Stop when the curve is flat.",
    "Số mẫu đã học. Khi đường đi ngang, có thể dừng.",
  ],
  point: ["{0} records: F1 {1}", "{0} mẫu: F1 {1}"],
  labelled: ["Labelled", "Đã gán nhãn"],
  reviewed: ["Reviewed", "Đã rà soát"],
  test: ["Test", "Kiểm tra"],
  skipped: ["Skipped", "Đã bỏ qua"],
  corrections: ["Corrections", "Lượt sửa"],
  type: ["Type", "Nhãn"],
  entities: ["Entities", "Thực thể"],
  history: ["Earlier answers", "Các mẫu đã làm"],
  search: ["Search", "Tìm kiếm"],
  more: ["Show more", "Xem thêm"],

  // The page of `vnner serve`
  tryText: ["Type or paste Vietnamese text", "Nhập hoặc dán văn bản tiếng Việt"],
  masked: ["Masked", "Sau khi che"],
  fromProgram: ["From a program", "Gọi từ chương trình"],
  mention: ["Text", "Văn bản"],
  offsets: ["Offsets", "Vị trí"],
  confidence: ["Confidence", "Độ tin cậy"],
  value: ["Value", "Giá trị"],

  // Failures
  backgroundError: [
    "Your answers are saved, but a step in the background failed: {0}",
    "Các câu trả lời vẫn được lưu, nhưng một bước chạy nền đã gặp lỗi: {0}",
  ],
  offline: [
    "vnner is not running. Run the command again; nothing that was saved is lost.",
    "vnner đã dừng. Hãy chạy lại lệnh; những gì đã lưu vẫn còn nguyên.",
  ],
  unauthorised: [
    "Open the whole address that the command printed, with the part after #.",
    "Hãy mở đầy đủ địa chỉ mà lệnh in ra, gồm cả phần sau dấu #.",
  ],
  notUndone: ["Not undone: another tab changed it.", "Chưa hoàn tác: thẻ khác đã sửa mẫu đó."],
  conflict: [
    "Not saved: this record was changed in another tab. Accept again to replace that answer.",
    "Chưa lưu: mẫu này vừa được sửa ở thẻ khác. Xác nhận lần nữa để ghi đè.",
  ],
};

const LANGUAGES = ["en", "vi"];
const ERRORS_BY_STATUS = { 0: "offline", 401: "unauthorised", 409: "conflict" };

const preferred = [localStorage.language, ...navigator.languages.map((tag) => tag.split("-")[0])];
const language = preferred.find((each) => LANGUAGES.includes(each)) ?? "en";

export function say(name, ...values) {
  return MESSAGES[name][LANGUAGES.indexOf(language)].replace(/\{(\d)\}/g, (_, n) => values[n]);
}

export function formatNumber(value, digits = 0) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString(language, options);
}

export function describeError(error) {
  const name = ERRORS_BY_STATUS[error.status];
  return name ? say(name) : error.message;
}

/** Fills each element that names a message in `data-say`, and connects the language switch. */
export function translatePage() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-say]")) {
    const message = say(node.dataset.say);
    if (node.matches("input, textarea")) node.placeholder = node.ariaLabel = message;
    else node.textContent = message;
  }
  document.getElementById("language").addEventListener("click", () => {
    localStorage.language = LANGUAGES.find((each) => each !== language);
    location.reload();
  });
}
