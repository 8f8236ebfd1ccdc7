//! The `Board` service.

use arboracle_proto::v1;

use crate::request::{Call, Methods, Reply, Routes, ranking};

pub(crate) fn router() -> Routes {
    Methods::for_all(v1::board_server::SERVICE_NAME)
        .add("GetBoard", get_board)
        .add("GetGrades", get_grades)
        .into_router()
}

async fn get_board(mut call: Call, _: v1::GetBoardRequest) -> Reply<v1::GetBoardResponse> {
    call.refresh().await?;
    ranking::board(&call).await
}

async fn get_grades(mut call: Call, _: v1::GetGradesRequest) -> Reply<v1::GetGradesResponse> {
    call.refresh().await?;
    ranking::grades(&call).await
}
