//! The `Board` service.

use arboracle_proto::v1;

use crate::request::{Call, Methods, Reply, Routes, reports};

pub(crate) fn router() -> Routes {
    Methods::for_all(v1::board_server::SERVICE_NAME).add("GetBoard", get_board).into_router()
}

async fn get_board(mut call: Call, _: v1::GetBoardRequest) -> Reply<v1::GetBoardResponse> {
    call.refresh().await?;
    Ok(v1::GetBoardResponse { rows: reports::board(&call).await? })
}
