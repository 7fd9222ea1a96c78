"""What people read. An event with any value that we do not know gets the neutral text."""

from domain.deals.enums import DealStatus, DocumentStatus, DocumentType, EnumValue, StepGroup
from domain.deals.events import DealStageChanged, DocumentStatusChanged
from domain.text import MAX_REASON_CHARS

NEUTRAL_STAGE = "Этап сделки изменён"
NEUTRAL_DOCUMENT = "Статус документа обновлён"
BEFORE_REASON = ". Причина: "

_GROUPS: dict[EnumValue, str] = {
    StepGroup.APPLICATION: "Заявка",
    StepGroup.BOOKING: "Бронирование",
    StepGroup.CONTRACT: "Договор",
    StepGroup.PAYMENT: "Оплата",
    StepGroup.REGISTRATION: "Регистрация",
    StepGroup.COMPLETED: "Завершение",
    StepGroup.CANCELLED: "Отмена",
}
_DEAL_STATUSES: dict[EnumValue, str] = {
    DealStatus.DRAFT: "черновик",
    DealStatus.APPLICATION: "заявка",
    DealStatus.BOOKING: "бронь",
    DealStatus.SALE: "продажа",
    DealStatus.COMPLETED: "завершена",
    DealStatus.CANCELLED: "отменена",
}
_DOCUMENTS: dict[EnumValue, str] = {
    DocumentType.CLIENT_PASSPORT: "Паспорт клиента",
    DocumentType.BOOKING_CONTRACT: "Договор бронирования",
    DocumentType.SIGNED_BOOKING_CONTRACT: "Подписанный договор бронирования",
    DocumentType.BOOKING_PAYMENT_PROOF: "Подтверждение оплаты брони",
    DocumentType.CONTRACT_DRAFT: "Документ для подготовки договора",
    DocumentType.SALE_CONTRACT: "Договор ДДУ/ДКП",
    DocumentType.SIGNED_SALE_CONTRACT: "Подписанный договор ДДУ/ДКП",
    DocumentType.PAYMENT_PROOF: "Подтверждение оплаты",
    DocumentType.ROSREESTR: "Документ Росреестра",
    DocumentType.OTHER: "Прочее",
}
_DOCUMENT_STATUSES: dict[EnumValue, str] = {
    DocumentStatus.REQUESTED: "запрошен",
    DocumentStatus.UPLOADED: "загружен",
    DocumentStatus.UNDER_REVIEW: "на проверке",
    DocumentStatus.ACCEPTED: "принят",
    DocumentStatus.REJECTED: "отклонён",
}


def stage_text(change: DealStageChanged) -> str:
    if not change.is_understood:
        return NEUTRAL_STAGE
    group, status = _GROUPS[change.to_step_group], _DEAL_STATUSES[change.to_status]
    if change.to_status in (DealStatus.COMPLETED, DealStatus.CANCELLED):
        return f"Сделка {status}"
    if (change.from_status, change.to_status) == (DealStatus.DRAFT, DealStatus.APPLICATION):
        return f"Сделка передана застройщику: этап «{group}»"
    if change.from_status != change.to_status:
        return f"Сделка перешла на этап «{group}», статус: {status}"
    if change.from_step_group in (None, change.to_step_group):
        return f"Сделка перешла на другой шаг этапа «{group}»"
    return f"Сделка перешла на этап «{group}»"


def document_text(change: DocumentStatusChanged) -> str:
    if not change.is_understood:
        return NEUTRAL_DOCUMENT
    text = f"Документ «{_DOCUMENTS[change.document_type]}» {_DOCUMENT_STATUSES[change.to_status]}"
    reason = (change.reject_reason or "").replace("\0", " ").strip()[:MAX_REASON_CHARS]
    return f"{text}{BEFORE_REASON}{reason}" if change.is_rejection and reason else text
